"""The codes, long numbers and addresses in a deleted fact, and secrets, however they are spelt elsewhere."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

CODE = re.compile(r"[A-Za-z0-9]+(?:(?:[-_./:@,+]|(?<=\d) (?=\d))[A-Za-z0-9]+)*")
# Dates, times, decimals, versions and round numbers turn up by chance, with or without a unit.
QUANTITY = re.compile(
    r"v?(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d+(?:[.:]\d{1,3}){1,2}|\d{1,3}(?:,\d{3})+(?:\.\d+)?"
    r"|(?:19|20)\d\d(?:-\d+)?|\d+000|\d{1,3})(?:-?[A-Za-z]{1,7}){0,2}|[A-Za-z]+-?(?:19|20)\d\d|\d{4}[a-z]{1,4}"
)
UNIQUE = re.compile(r".+@.+\.|(?:\D*\d){6}|(?=.*[A-Za-z])(?:\D*\d){4}|(?=.{8}).*\d[A-Za-z]+\d")
NAME = r"[A-ZÀ-Ý][\w'’-]+"
ADDRESS = re.compile(
    rf"\b\d+[A-Za-z]?,? (?:{NAME} ){{1,3}}(?i:street|st|road|rd|avenue|ave|lane|drive|close|way|court|place|terrace)\b"
    rf"|\b(?:\d+,? )?(?i:rue|calle|avenida|rua|via|улица)(?: [a-z]{{2,3}}){{0,2}}(?: {NAME}){{1,3}}(?:,? \d+)?"
    r"|\b\w+(?:stra(?:ß|ss)e|weg|platz|gasse|straat|laan|gatan) \d+[a-z]?\b|\b[A-Z]{1,2}\d[A-Z\d]? \d?[A-Z]{2,3}\b"
)
LEAST_CHARS = 4
MOST_SECRETS = 200  # each slows the search, and a dump of keys is blanked by their shape anyway
NOTHING = r"\A(?!)"  # anchored, or it would be tried at every character


def identifier_pattern(texts: Collection[str], surviving: Sequence[str], *, unique_only: bool) -> re.Pattern[str]:
    """Finds the identifiers of `texts`, but for those that a surviving card holds too."""
    found = {one for text in texts for one in identifiers_in(text, unique_only)}
    remembered = "\n".join(surviving)
    patterns = [_spellings(one) for one in sorted(found, key=len, reverse=True)]
    own = [pattern for pattern in patterns if not re.search(pattern, remembered, re.IGNORECASE)]
    return re.compile("|".join(own) or NOTHING, re.IGNORECASE)


def secret_pattern(secrets: Iterable[str]) -> re.Pattern[str]:
    """Finds the secrets again where nothing around them says what they are. A very short one is only a word."""
    whole = set(secrets)
    parts = {part for secret in whole for part in secret.split() if re.search(r"\d", part) and not part.isdigit()}
    long_enough = sorted({secret for secret in whole | parts if len(secret) >= LEAST_CHARS}, key=len, reverse=True)
    patterns = []
    for secret in long_enough[-MOST_SECRETS:]:
        is_number = re.fullmatch(r"\d[\d -]+", secret)
        if is_number:
            patterns.append(_spellings(secret))
        else:
            patterns.append(rf"(?<![a-z]){re.escape(secret)}(?![a-z])")
    return re.compile("|".join(patterns) or NOTHING, re.IGNORECASE)


def identifiers_in(text: str, unique_only: bool) -> Iterator[str]:
    yield from (address for address in ADDRESS.findall(text) if re.search(r"\d", address))
    for code in CODE.findall(text):
        if QUANTITY.fullmatch(code):
            continue
        if UNIQUE.match(code):
            yield code
        if not unique_only and len(code) >= LEAST_CHARS and re.search(r"\d", code):
            yield code
            yield from re.findall(r"\d{4,}", code)


def _spellings(code: str) -> str:
    """A pattern for "ZQ7731" that takes "zq-7731" and "locker_ZQ7731" too, but not "ZQ77310"."""
    characters = [character for character in code if character.isalnum()]
    # With any separator, 1204 would be found in $12.04.
    separator = r"[-_./:@,+' ]{0,2}"
    if all(map(str.isdigit, characters)) and len(characters) < 9:
        separator = "[- ]?"
    return rf"(?<![a-z\d])(?<!\d[.,]){separator.join(characters)}(?![a-z\d]|[.,]\d)"
