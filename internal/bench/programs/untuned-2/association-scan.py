# The regression of a trait on each genetic variant, with missing genotypes filled by the variant's mean.
# kind: genomics
# gpu: variants=120000, people=2504
# cpu: variants=6000, people=2504
# tiny: variants=9, people=61

genotype = np.where(noise(1, (variants, people)) < 0.03, -1, noise(2, (variants, people)) * (1.5 + 1.5 * noise(3, (variants, 1)))).astype(np.int8)
trait = 2 * noise(4, (people,)) - 1 + 0.3 * genotype[0].astype(np.float32)

# program
called = genotype >= 0
g = np.where(called, genotype, 0).astype(np.float32)
n = called.sum(axis=1).astype(np.float32)
mean = g.sum(axis=1) / n
centred = np.where(called, g - mean[:, None], 0)
y = trait - trait.mean()
sxx = (centred**2).sum(axis=1)
beta = centred @ y / sxx
error = np.sqrt((y @ y - beta**2 * sxx) / (people - 2) / sxx)
frequency = mean / 2
heterozygous = (genotype == 1).sum(axis=1).astype(np.float32) / n
beta, beta / error, np.minimum(frequency, 1 - frequency), heterozygous
