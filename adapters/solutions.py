"""The lessons that a workflow keeps in documents of its own: Compound Engineering's solutions."""

from ledgergate.adapters import compound_engineering
from ledgergate.adapters.document import Document, stem
from ledgergate.adapters.model import Project
from ledgergate.ledger import inline, markdown


def paths(project: Project) -> list[str]:
    [folder] = compound_engineering.folders(project, "solutions")
    return [path for path in project.walk(folder) if path.endswith(".md")]


def read(content: str, path: str) -> tuple[str, str]:
    """A document's title and its lesson, with no secret masked. Raises `LedgergateError` if it is over a limit."""
    document = Document.parse(content, path)
    declared = markdown.front_matter(content).get("title")
    title = inline.one_line(declared) if isinstance(declared, str) else document.title or stem(path)
    return title, document.paragraph("solution|guidance|.*lessons?|prevention") or document.lead() or title
