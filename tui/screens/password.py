"""Asks for a cloud's password when neither its entry nor OS_PASSWORD has one."""

from stackview.engine import Engine, Refused

from ..wording import clean
from .dialogs import Prompt


class PasswordPrompt(Prompt):
    """A prompt that shows dots for what is typed, and keeps any spaces around it."""

    def __init__(self, question: str) -> None:
        super().__init__("Sign in", clean(question))
        self._input.password = True

    def action_accept(self) -> None:
        self.answer(self._input.value)


def open_or_ask(current: Engine, cloud: str, password: str | None) -> Engine | str:
    """Return an engine for the cloud or, if it needs a password, the question to ask. It blocks."""
    questions = []

    def answer(question: str) -> str | None:
        questions.append(question)
        return password

    engine = current.on_cloud(cloud, answer)
    try:
        _ = engine.cloud_label  # This reads clouds.yaml.
    except Refused:
        engine.close()
        if questions and password is None:
            return questions[0]
        raise
    return engine
