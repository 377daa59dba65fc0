from flawline.annotations.models import Image, ImageFile

BOX = {"class": "scratch", "kind": "box", "bbox": [10, 10, 30, 40]}


def add_blanks(project, count):
    """Rows of unlabelled images, with no picture behind them."""
    facts = {"byte_count": 0, "format": "png", "width": 100, "height": 80, "channels": 1, "depth": 8, "orientation": 1}
    file, _ = ImageFile.objects.get_or_create(digest="0" * 64, defaults=facts)
    images = (Image(project=project, name=f"{number}.png", file=file) for number in range(count))
    return [image.pk for image in Image.objects.bulk_create(images)]


def ok(reply):
    assert reply.status_code < 300, reply.content
    return reply.json() if reply.content else None


def refusal(reply, status=400):
    assert reply.status_code == status, reply.content
    return reply.json()["detail"]


class Person:
    def __init__(self, client, project):
        self.client, self.user, self.base = client, client.user, f"/api/projects/{project.pk}"
        self.id, self.name = self.user.pk, self.user.username

    def get(self, page, **query):
        return ok(self.client.get(f"{self.base}/{page}/", query))

    def take(self, queue="label"):
        return ok(self.client.post(f"{self.base}/work/next/", {"queue": queue}))["image"]

    def assign(self, *people, **which):
        return self.client.post(f"{self.base}/assignments/", {"people": [person.id for person in people], **which})

    def revision(self, image):
        return ok(self.client.get(f"/api/images/{image}/labels/"))["revision"]

    def draw(self, image, boxes=1):
        headers = {"If-Match": str(self.revision(image))}
        ok(self.client.put(f"/api/images/{image}/labels/", {"shapes": [BOX] * boxes}, headers=headers))

    def do(self, step, image, **body):
        return self.client.post(f"/api/images/{image}/{step}/", {"revision": self.revision(image), **body})

    def hand_in(self, image):
        self.draw(image)
        ok(self.do("submit", image))

    def sees(self, image):
        return ok(self.client.get(f"/api/images/{image}/review/"))
