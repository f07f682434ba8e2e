"""Telling which language a text is in."""

import re
from functools import cache, lru_cache
from threading import Lock
from typing import Any

_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English",
    "es": "Spanish", "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "sw": "Swahili",
    "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_ENGLISH = re.compile(
    r"\b(?:the|and|which|what|who|whom|whose|when|where|how|why|did|does|were|with|from|that|this|born|or|are|it|its)\b"
)


_loading = Lock()  # or each thread that asks first would load a copy of its own


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_NAMES))
    return identifier


@lru_cache(maxsize=4096)
def _classify(sample: str) -> str:
    # Foreign names outweigh the few other words of a short English sentence, so its function words decide first.
    words = sample.split()
    latin = sample.isascii() or sum(character < "\u0250" for character in sample) > 0.7 * len(sample)
    if not words or (latin and len(_ENGLISH.findall(sample.lower())) >= len(words) / 14):
        return "en"
    with _loading:
        identifier = _identifier()
    language, confidence = identifier.classify(sample)
    return str(language) if confidence > 0.9 or not latin else "en"


def language_of(text: str) -> str:
    """The ISO 639-1 code of a text's language. English, where the text is too short to tell."""
    return _classify(text[:2000])


def language_name(code: str) -> str:
    return _NAMES.get(code, code)
