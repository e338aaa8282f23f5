import pickle

import pytest

from dcx._commands.spelling import as_flag
from dcx._engine.words import Message, Option, message_of, spelt
from dcx.notebook import plain_errors

ADVICE = Message("Column “labels=x” is odd: correct ", Option("labels", "y"), ".")


def test_options_survive_nesting_joining_raising_and_pickling():
    longer = Message.joined(" ", ["First.", Message("Then: ", ADVICE)])
    error = pickle.loads(pickle.dumps(ValueError(longer)))
    assert str(error) == "First. Then: Column “labels=x” is odd: correct labels='y'."
    assert spelt(message_of(error), as_flag).endswith("“labels=x” is odd: correct --labels 'y'.")


def test_a_notebook_respells_the_options_and_not_the_users_text():
    with pytest.raises(ValueError) as caught, plain_errors(labels="LABELS"):
        raise ValueError(ADVICE)
    assert str(caught.value) == "Column “labels=x” is odd: correct LABELS='y'."
