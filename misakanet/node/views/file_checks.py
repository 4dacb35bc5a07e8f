"""What `doctor` says about the repo's files."""

from collections import defaultdict

from misakanet.model import layout
from misakanet.model.text import one_line
from misakanet.node.results import Finding
from misakanet.storage.catalog import Catalog


def check_files(catalog: Catalog) -> list[Finding]:
    findings = [
        Finding(
            "warning", "events" if layout.is_event(path) else "lessons", one_line(f"{path}: {text}")
        )
        for path, text in catalog.warnings()
    ]
    paths = defaultdict(list)
    for lesson in catalog.repeated("id"):
        if lesson.kind != "skill":
            paths[lesson.id].append(lesson.path)
    for lesson_id, shared in paths.items():
        if len(shared) > 1:
            message = f"The id {lesson_id} is repeated in {', '.join(shared)}. Keep it in only one."
            findings.append(Finding("warning", "lessons", one_line(message)))
    return [Finding("ok", "lessons", f"{sum(1 for _ in catalog.lessons())} read"), *findings]
