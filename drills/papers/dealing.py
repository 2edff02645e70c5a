"""Gives newcomers their variants' ids and, where a class shares a few versions, one of those."""

from collections import Counter
from collections.abc import Sequence

from drills.papers.enrolment import owner_fields
from drills.papers.paper import MOST_VARIANTS, Variant
from drills.papers.students import Student
from drills.support.errors import UsageError
from drills.support.numbers import lettered

MOST_QUESTIONS_IN_ALL = 100_000


def dealt(existing: Sequence[Variant], students: Sequence[Student]) -> tuple[Variant, ...]:
    """Each student gets the version that fewest have."""
    variants, versions = list(existing), [variant for variant in existing if variant.id == variant.version]
    holders = Counter(variant.version for variant in existing if not variant.left)
    for id, student in zip(free_ids(existing, len(students), len(existing[0].questions)), students, strict=True):
        source = min(versions, key=lambda version: holders[version.id])
        holders[source.id] += 1
        owner = owner_fields(student, student.id)
        variants.append(Variant(id=id, version=source.id, questions=source.questions, **owner))
    return tuple(variants)


def free_ids(existing: Sequence[Variant], count: int, questions: int) -> list[str]:
    total, used = len(existing) + count, {variant.id for variant in existing}
    if not 1 <= total <= MOST_VARIANTS or total * questions > MOST_QUESTIONS_IN_ALL:
        raise UsageError(
            f"a paper holds from 1 variant to the limit of {MOST_VARIANTS:,}, "
            f"and at most {MOST_QUESTIONS_IN_ALL:,} questions over all its variants."
        )
    return [id for index in range(total) if (id := lettered(index)) not in used][:count]
