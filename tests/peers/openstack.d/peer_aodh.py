"""Aodh's API, evaluator and notifier in one process, beside a stand-in for Gnocchi.

`peer_aodh.py PORT --config-file FILE` serves Aodh on PORT and the stand-in on the next port.

Aodh calls an alarm's URLs only when its evaluator changes the state, not when a user sets it.
Nothing is evaluated by the clock here. `POST /measure` on the stand-in, with a number as its
body, gives every metric that value and evaluates every Gnocchi alarm once.
"""

import json
import sys
import threading

from aodh import evaluator, notifier, service, storage
from aodh.api import app
from stevedore import extension
from werkzeug import Request, Response, serving

METHODS = ["mean", "sum", "last", "max", "min", "std", "median", "first", "count"]


class Gnocchi:
    def __init__(self, settings):
        self.settings = settings
        self.value = None
        self.evaluators = None

    def evaluate(self):
        if self.evaluators is None:
            group = evaluator.AlarmEvaluationService.EVALUATOR_EXTENSIONS_NAMESPACE
            self.evaluators = extension.ExtensionManager(
                group, invoke_on_load=True, invoke_args=(self.settings,)
            )
            self.alarms = storage.get_connection_from_config(self.settings)
        for alarm in list(self.alarms.get_alarms(enabled=True)):
            if alarm.type.startswith("gnocchi"):
                self.evaluators[alarm.type].obj.evaluate(alarm)

    def answer(self, request):
        if request.path == "/measure":
            self.value = float(request.data)
            return self.evaluate()
        if request.path.startswith("/v1/capabilities"):
            return {"aggregation_methods": METHODS + [f"rate:{name}" for name in METHODS]}
        point = ["2025-01-01T00:00:00+00:00", request.args.get("granularity", 60, int), self.value]
        points = [] if self.value is None else [point] * 10
        return (
            points if request.path.endswith("/measures") else {"measures": {"aggregated": points}}
        )

    @Request.application
    def __call__(self, request):
        return Response(json.dumps(self.answer(request)), content_type="application/json")


if __name__ == "__main__":
    port, settings = int(sys.argv[1]), service.prepare_service(sys.argv[2:])
    notifying = notifier.AlarmNotifierService(0, settings)
    gnocchi = serving.make_server("127.0.0.1", port + 1, Gnocchi(settings), threaded=True)
    threading.Thread(target=gnocchi.serve_forever, args=[60], daemon=True).start()
    serving.make_server("127.0.0.1", port, app.load_app(settings), threaded=True).serve_forever(60)
