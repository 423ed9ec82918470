"""A stack that the real Heat creates, for the tests that compare stackview with it."""

import time
import uuid

from real_support import admin_client


class HeatStack:
    """A stack that the real Heat owns."""

    def __init__(self, clouds_file, template):
        self._heat = admin_client(clouds_file, "orchestration")
        body = {"stack_name": f"h{uuid.uuid4().hex[:8]}", "template": template, "timeout_mins": 3}
        answer = self._heat.post("/stacks", json=body, raise_exc=False)
        assert answer.ok, answer.json()["error"]["message"]
        self._url = f"/stacks/{body['stack_name']}/{answer.json()['stack']['id']}"

    def wait_for(self, status):
        while True:
            stack = self._heat.get(self._url, params={"resolve_outputs": False}).json()["stack"]
            if not stack["stack_status"].endswith("IN_PROGRESS"):
                assert stack["stack_status"] == status, stack["stack_status_reason"]
                return
            time.sleep(1)

    def ids(self):
        listed = self._heat.get(f"{self._url}/resources").json()["resources"]
        return {item["resource_name"]: item["physical_resource_id"] for item in listed}

    def outputs(self):
        listed = self._heat.get(self._url).json()["stack"]["outputs"]
        return {item["output_key"]: item["output_value"] for item in listed}

    def delete(self):
        self._heat.delete(self._url)
        time.sleep(1)
        self.wait_for("DELETE_COMPLETE")
