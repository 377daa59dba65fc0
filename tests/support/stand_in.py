"""Stands in for a running station: `part ID LOT KIND` on standard input judges a generated roller and stores it."""

import sys
import threading
import time
import uuid

from flawline.platform.bootstrap import open_data_folder


def main(project_name):
    from django.utils import timezone

    from flawline.inference.stations import create_station, inspector_for
    from flawline.inference.watch.live import report_status
    from flawline.inference.watch.records import store_parts
    from flawline.inference.watch.wire import Inspected, OutputState
    from flawline.platform.projects import create_project
    from flawline.vision.generated_rollers import roller, roller_station
    from flawline.vision.station.parts import judge_part
    from tests.support.parts import line_status

    definition = roller_station().model_copy(update={"name": "rollers"})
    station = create_station(create_project(project_name), definition)
    inspector, started = inspector_for(station.project, definition), timezone.now()
    outputs = [OutputState("Modbus", True, "1 client"), OutputState("MQTT", False, "No connection")]

    def report(product="rollers"):
        while True:
            product = report_status(station.pk, line_status(started, product=product, outputs=outputs)) or product
            time.sleep(0.3)

    threading.Thread(target=report, daemon=True).start()
    print(station.project_id, flush=True)
    for seed, order in enumerate(sys.stdin):
        _, id, lot, kind = order.split()
        images = {view: data for view, (data, _) in roller(seed, kind).items()}
        views = [inspector.inspect_view(view, data) for view, data in images.items()]
        result = judge_part(definition, id, views, lot).model_dump(mode="json")
        part = Inspected(
            key=uuid.uuid4(), time=timezone.now(), result=result, product="rollers", revision=1, images=images
        )
        print(store_parts(station.pk, [part]), flush=True)


if __name__ == "__main__":
    open_data_folder()
    main(sys.argv[1])
