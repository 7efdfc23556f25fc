"""Having the tagger read the documents whose person no rule found, once for each text."""

import logging
import time
from collections.abc import Iterator, Mapping

from evenhand.person import tagger
from evenhand.person.finding import Identity, by_tags
from evenhand.storage.name_tags import TaggedText, read_tags, save_tags
from evenhand.storage.store import Store
from evenhand.util.text import counted

SAVES_EVERY_SECONDS = 10
_log = logging.getLogger("evenhand")


def _tag_and_save(
    texts: Mapping[str, str], store: Store | None
) -> Iterator[tuple[str, list[tagger.Tag]]]:
    unsaved: list[TaggedText] = []
    saved_at = time.monotonic()
    for count, (case, text) in enumerate(texts.items(), 1):
        tags = tagger.tag_names(text)
        unsaved.append(TaggedText(tagger.digest(text), case, tags))
        is_due = time.monotonic() - saved_at > SAVES_EVERY_SECONDS
        if is_due:
            _log.info("The name tagger has read %d of %s.", count, counted(len(texts), "document"))
        if store and (is_due or count == len(texts)):
            save_tags(store, unsaved)
            unsaved, saved_at = [], time.monotonic()
        yield case, tags


def identify_by_tagger(texts: Mapping[str, str], store: Store | None) -> dict[str, Identity]:
    """Say whom each text is about, by case. Stored tags need no tagger."""
    digests = {case: tagger.digest(text) for case, text in texts.items()}
    stored = read_tags(store, digests.values()) if store else {}
    tags = {
        case: [tagger.Tag(*tag) for tag in stored[digest]]
        for case, digest in digests.items()
        if digest in stored
    }
    unread = {case: text for case, text in texts.items() if case not in tags}
    identities = {}
    try:
        tags.update(_tag_and_save(unread, store))
    except tagger.NoTagger as missing:
        identities = dict.fromkeys(unread, Identity(advice=str(missing)))
    return identities | {case: by_tags(texts[case], tags[case]) for case in tags}
