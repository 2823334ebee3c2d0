# An object detector's targets: the box that overlaps each anchor most, its label, and the offsets to it.
# kind: detection
# gpu: images=32, anchors=120087, boxes=50
# cpu: images=4, anchors=24564, boxes=50
# tiny: images=2, anchors=37, boxes=5

start = 0.5 * noise(1, (anchors, 2))
anchor = np.concatenate([start, start + 0.15 + 0.35 * noise(2, (anchors, 2))], axis=1)
origin = 0.5 * noise(3, (images, boxes, 2))
truth = np.concatenate([origin, origin + 0.15 + 0.35 * noise(4, (images, boxes, 2))], axis=2)
label = (noise(5, (images, boxes)) * 80).astype(np.int32) + 1

# program
def area(box):
    return (box[..., 2] - box[..., 0]) * (box[..., 3] - box[..., 1])

low = np.maximum(anchor[None, :, None, :2], truth[:, None, :, :2])
high = np.minimum(anchor[None, :, None, 2:], truth[:, None, :, 2:])
extent = np.maximum(high - low, 0)
overlap = extent[..., 0] * extent[..., 1]
iou = overlap / (area(anchor)[None, :, None] + area(truth)[:, None, :] - overlap)
best, score = iou.argmax(axis=2), iou.max(axis=2)
matched = truth[np.arange(images)[:, None], best]
target = np.where(score >= 0.5, np.take_along_axis(label, best, axis=1), 0)
size = anchor[:, 2:] - anchor[:, :2]
shift = 0.5 * (matched[..., :2] + matched[..., 2:] - anchor[:, :2] - anchor[:, 2:]) / size
scale = np.log((matched[..., 2:] - matched[..., :2]) / size)
target, np.concatenate([shift, scale], axis=2), score
