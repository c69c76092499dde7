"""The English of every string, by name. The name is its context in `annotate/locale`.

After a change here, change each `django.po` to match and run:

    python -m babel.messages.frontend compile --domain django --directory annotate/locale

No string has a plural or a gender to agree with a number, so that one form serves every language.
"""

from annotate.batch_options import Terms
from annotate.tagging.examples import PRACTICE
from corpus import project_options


def _lines(name: str, text: str) -> dict[str, str]:
    return {f"{name}_{number}": line for number, line in enumerate(text.splitlines(), 1)}


PAGE = {
    "title": "Mark the place names",
    "instructions": "Instructions",
    "got_it": "Got it",
    "skip": "Skip these",
    "keys": "[N] no place names · [Enter] next or submit",
    "progress": "Progress",
    "needs_javascript": "This page needs JavaScript.",
    "consent_title": "Before you begin",
    "agree": "I agree",
    "decline": "I do not agree",
}
LESSON = {
    "lesson_text": "Streets flooded in [New] [York] today",
    "lesson_mark": "Click or tap a word to mark it.",
    "lesson_join": "Drag it onto its neighbour to join them.",
    "lesson_split": "Double-click to split them again.",
    "lesson_keys": "By keyboard: [←] [→] move, [Space] marks, [Shift] + [{arrow}] joins,"
    " [S] splits, [P] marks part of a word.",
}
GUIDELINES = {
    "tag": "Mark these",
    **_lines("tag", project_options.TAG),
    "do_not_tag": "Do not mark these",
    **_lines("do_not_tag", project_options.DO_NOT_TAG),
    "hard_cases": "Hard cases",
    **_lines("hard_cases", project_options.HARD_CASES),
}
# These go to the page's scripts.
TASK = {
    "message": "Message",
    "message_of": "Message {number} of {count}",
    "none": "No place names",
    "join": "Join with next word",
    "split": "Split",
    "part": "Mark part of the word",
    "first_letter": "Choose the first letter of the place name, then the last.",
    "last_letter": "Now choose its last letter.",
    "marked": "Marked: {names}",
    "unanswered": "In each message, mark a place or tick “No place names”.",
    "submit": "Submit",
}
PROGRESS = {
    "done": "{done} done",
    "done_of": "{done} of {total} done",
    "offline": "No connection. Keep this page open: your work is kept and will be sent.",
    "failed": "That did not work. Load the page again.",
    "dead_link": "This link does not work. Check that it is whole, or ask for a new one.",
    "lost_marks": "Your last task ran out of time or was finished in another tab,"
    " so the marks that you had not submitted were dropped.",
    "other_tab": "These marks were not saved, because you had already answered or skipped"
    " those messages in another tab.",
}
FEEDBACK = {
    "practice_of": "Practice {number} of {count}",
    "check": "Check",
    "next": "Next",
    "start": "Start",
    "right": "Right.",
    "wrong": "Not quite.",
    "answer_is": "The answer is:",
    "no_place": "It names no place.",
}
EXAMPLES = _lines("practice", PRACTICE)
ENDINGS = {
    "nothing_left": "Nothing is left for you. Thank you!",
    "come_back": "Your answers are saved. More messages may come later, at this same link.",
    "finished": "You have finished. Thank you!",
    "your_code": "Your answers are saved. This is your completion code:",
    "finish": "Finish the study",
    "over": "This assignment is over",
    "incomplete": "Too few messages were answered for a completion code."
    " Please tell the researcher.",
    "abandoned": "It was returned or ran out of time. The answers that you gave are saved.",
    "unused": "No messages are left for you, so there is no completion code."
    " If you came from a panel, return the study there.",
    "declined": "You may close this page. If you came from a panel, return the study there.",
    "rejected": "The researcher rejected your work, for this reason:",
    "paused": "Your work is paused",
    "await_review": "The researcher will look at your answers. Come back to this link later.",
}
DOOR = {
    "id_label": "Your participant id",
    "id_hint": "Use the id that you were given. With the same one you can come back and carry on.",
    "bad_id": "An id has at most 100 letters, digits and . @ + - _ signs.",
    "begin": "Begin",
    "cannot_begin": "You cannot begin",
    "no_messages": "No messages are waiting just now. Please try again later.",
    "closed": "This study is not taking new participants.",
    "full": "All the slots in this study are taken.",
    "barred": "This study is not open to you.",
    "try_later": "You cannot be let in just now. Try again in a few minutes.",
    "use_prolific": "Open this study from Prolific, which adds your ids to its address.",
    "inactive": "Your submission on Prolific is no longer active.",
}
HIT = {
    "preview": "This is a preview. Accept the task to submit your answers.",
    "seen_before": "This task is not open to you: you may have seen its messages before."
    " Please return it.",
}
LISTING = {
    "listing_title": Terms().title,
    "listing": "Read short social-media posts and click the words that name places."
    " Posts in one task: {count}.",
    "content_warning": "The posts are unfiltered, and some may describe disasters.",
    "keywords": "tagging, text, place names, geography",
}

# As a manager sees them.
SECTIONS = {
    "The page and consent": PAGE,
    "The gesture lesson": LESSON,
    "The default instructions": GUIDELINES,
    "Tagging": TASK | PROGRESS,
    "Practice": FEEDBACK | EXAMPLES,
    "Endings": ENDINGS,
    "Entry links and Prolific": DOOR,
    "Marketplaces": LISTING | HIT,
}
ENGLISH = {name: text for section in SECTIONS.values() for name, text in section.items()}
