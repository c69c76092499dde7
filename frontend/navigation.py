"""The side bar: headings, and under them (label, route name, who sees it)."""

from corpus.access import Access

PROJECT = {
    "": [("Overview", "project", Access.EXPERT), ("Messages", "messages", Access.MANAGER)],
    "Collect": [("Import", "import", Access.MANAGER), ("Sample", "sample", Access.MANAGER)],
    "Tag": [
        ("Workers", "workers", Access.MANAGER),
        ("Batches", "batches", Access.MANAGER),
        ("Disputes", "disputes", Access.EXPERT),
        ("Analysis", "analysis", Access.MANAGER),
    ],
    "Geocode": [
        ("Workbench", "geocode", Access.EXPERT),
        ("Flagged", "flagged", Access.MANAGER),
        ("Experts", "experts", Access.MANAGER),
        ("Corpus map", "corpus_map", Access.EXPERT),
    ],
    "Use": [
        ("Download", "export", Access.MANAGER),
        ("Releases", "releases", Access.MANAGER),
        ("Geoparsers", "evaluations", Access.MANAGER),
        ("Locate", "locate", Access.MANAGER),
    ],
    "Manage": [
        ("People", "people", Access.MANAGER),
        ("Settings", "project_settings", Access.MANAGER),
    ],
}
