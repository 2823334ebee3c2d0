# Sales joined to their products and shops, filtered by date, and totalled by region and category, in float64.
# kind: tables
# gpu: n=59986052, products=200000, shops=1115, regions=25, categories=40
# cpu: n=4000000, products=200000, shops=1115, regions=25, categories=40
# tiny: n=401, products=37, shops=11, regions=3, categories=4

product = (noise(1, (n,)) * products).astype(np.int32) % products
shop = (noise(2, (n,)) * shops).astype(np.int32) % shops
day = (noise(3, (n,)) * 2500).astype(np.int32)
quantity = (noise(4, (n,)) * 50).astype(np.int32) + 1
discount = 0.1 * noise(5, (n,)).astype(np.float64)
price = 1 + 99 * noise(6, (products,)).astype(np.float64)
category = (noise(7, (products,)) * categories).astype(np.int32) % categories
region = (noise(8, (shops,)) * regions).astype(np.int32) % regions

# program
wanted = (day >= 730) & (day < 1826) & (quantity < 45)
revenue = np.where(wanted, price[product] * quantity * (1 - discount), 0)
cell = region[shop] * categories + category[product]
total = np.bincount(cell, weights=revenue, minlength=regions * categories).reshape(regions, categories)
share = total / np.maximum(total.sum(axis=1, keepdims=True), 1)
total, share, revenue.sum() / wanted.sum(), revenue.max()
