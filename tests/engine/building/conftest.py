"""The fixture `build`: a template file, and edits of it through `Engine.editing`."""

import pytest
import yaml

from stackview.engine import Inputs


class TemplateBuilder:
    """Each method of a draft is one here too, and saves its edit and records its moves."""

    def __init__(self, bench):
        self.bench, self.file, self.stack = bench, bench.folder / "shop.yaml", None

    @property
    def draft(self):
        return self.bench.engine.editing.open(Inputs(self.file), self.stack)

    def __getattr__(self, method):
        def edit(*arguments, **options):
            done = getattr(self.draft, method)(*arguments, **options)
            self.bench.engine.editing.save(self.file, done)
            self.bench.engine.editing.record_moves(self.stack, done.moves)
            return done

        return edit

    def blueprint(self, name, **options):
        [found] = [one for one in self.bench.engine.editing.blueprints() if one.name == name]
        return self.insert(found, **options)

    @property
    def data(self):
        return yaml.safe_load(self.file.read_bytes())

    def properties(self, name):
        return self.data["resources"][name].get("properties", {})

    def errors(self):
        return self.bench.engine.validate(Inputs(self.file)).errors

    def preview(self):
        return self.bench.engine.preview("shop", Inputs(self.file))

    def apply(self):
        self.stack = "shop"
        return self.bench.complete(self.preview())


@pytest.fixture
def build(bench):
    return TemplateBuilder(bench)
