"""Keys and mistake values that no change to a template may move by accident. Mend a row only for a wrong value."""

import gzip
import json
from pathlib import Path

import pytest

from drills.answers.key import numbers_in
from drills.authoring.asked import Asked
from drills.authoring.chosen_givens import read_assignments
from drills.authoring.solved import Solved
from tests.support import CATALOGUE

# For each template, rows of givens, the key, and each mistake's value.
RECORDED = json.loads(gzip.decompress((Path(__file__).parents[1] / "fixtures" / "recorded-keys.json.gz").read_bytes()))


def meaning(text):
    return text if "$" in text else numbers_in(text) or text


@pytest.mark.parametrize("id", RECORDED)
def test_keys_and_mistakes_are_as_recorded(id):
    for givens, key, mistakes in RECORDED[id]:
        asked = Asked(Solved(CATALOGUE.template(id)(**read_assignments(givens.split()))))
        found = {mistake.id: meaning(asked.kind.key(mistake.value)) for mistake in asked.mistakes}
        assert meaning(asked.kind.key(asked.key)) == meaning(key), givens
        assert {name: found.get(name) for name in mistakes} == {n: meaning(v) for n, v in mistakes.items()}, givens
