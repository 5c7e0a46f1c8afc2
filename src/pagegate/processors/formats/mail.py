"""Reads mail (EML) and web archives (MHTML). Each attachment is a member."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from functools import cached_property, partial

from pagegate.processors.formats.backend import Declarative, Member
from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.inline import clean
from pagegate.processors.formats.media import decode_text
from pagegate.processors.formats.text import read_text
from pagegate.processors.formats.web import inline_picture, inline_pictures, read_html
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.reasons import ReasonCode

FIELDS = ("From", "To", "Cc", "Date")
BODIES = ("text/html", "text/plain")
SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
SUPERSETS = {
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "gb2312": "gb18030",
    "iso-8859-1": "cp1252",
    "shift_jis": "cp932",
}
"""Character sets that mail programs declare, and the supersets that they really write."""
WORD_CHARSET = re.compile(r"(?<==\?)[\w-]+(?=\?[BQbq]\?)")
"""The character set of an encoded word in a header (RFC 2047)."""


class Mail(Declarative):
    @cached_property
    def _message(self) -> Message:
        return email.message_from_bytes(self.data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)

    @cached_property
    def _bodies(self) -> list[tuple[str, str]]:
        """The type and the text of each part that a mail program shows."""
        return [(part.get_content_type(), _text(part)) for part in _leaves(self._message) if _is_body(part)]

    @cached_property
    def _resources(self) -> dict[str, Message]:
        """The pictures and style sheets that the HTML body refers to, by their address there."""
        html = "".join(text for kind, text in self._bodies if kind == "text/html")
        found = {}
        for part in _leaves(self._message):
            for address in (
                f"cid:{str(part.get('Content-ID', '?')).strip('<> ')}",
                str(part.get("Content-Location", "")),
            ):
                if address and address in html and (part.get_content_maintype() == "image" or not part.get_filename()):
                    found[address] = part
        return found

    def inspect(self) -> int:
        if self._message.get_content_type() in SEALED:
            raise RefusedError(ReasonCode.ENCRYPTED, "The mail is sealed with S/MIME or PGP. Send an opened copy.")
        if not self._message.keys():
            raise RefusedError(ReasonCode.DAMAGED_FILE, "The file has no mail header. Export it again.")
        if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in self._message.defects):
            raise RefusedError(ReasonCode.TRUNCATED, "The mail stops before its last part ends. Send it again.")
        return super().inspect()

    def estimated_memory_mb(self) -> int:
        return (10 * len(self.data) + 60 * sum(len(text) for _, text in self._bodies)) >> 20

    def picture_names(self) -> list[str]:
        return [*self._resources, *(name for _, text in self._bodies for name in inline_pictures(text))]

    def picture(self, name: str) -> bytes:
        return _bytes(self._resources[name]) if name in self._resources else inline_picture(name)

    def members(self) -> Iterator[Member]:
        shown = set(map(id, self._resources.values()))
        for part in _leaves(self._message):
            if not _is_body(part) and id(part) not in shown:
                data = _bytes(part)
                name = part.get_filename() or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
                if part.get_content_type() == "message/rfc822":
                    name = f"{name.removesuffix('.eml')}.eml"
                yield Member(name, len(data), partial(bytes, data))

    def read(self) -> Content:
        content, header = Content(), Locator(story="header")
        if subject := self._field("Subject"):
            content.blocks.append(Block(ElementType.TITLE, subject, header, level=1))
        for name in FIELDS:
            if value := self._field(name):
                content.blocks.append(Block(ElementType.PARAGRAPH, f"{name}: {value}", header, "field"))
        body: list[Block] = []
        for kind, text in self._bodies:
            part = read_html(text, self.limits, whole=True) if kind == "text/html" else read_text(text)
            body += part.blocks
            content.source_texts += part.source_texts
            content.omitted += part.omitted
            content.causes += part.causes
        for number, block in enumerate(body, 1):
            block.locator = Locator(paragraph=number)
        content.blocks += body
        return content

    def _field(self, name: str) -> str:
        """Returns a header as text. It is parsed as a subject is, since the parser of addresses can raise."""
        raw = next((value for key, value in self._message.raw_items() if key.lower() == name.lower()), "")
        text = " ".join(decode_text(str(raw).encode(errors="surrogateescape")).split())
        text = WORD_CHARSET.sub(lambda charset: SUPERSETS.get(charset[0].lower(), charset[0]), text)
        return clean(str(email.policy.default.header_factory("Subject", text)).encode(errors="replace").decode())


def _leaves(part: Message) -> Iterator[Message]:
    """Yields the leaf parts. Of a multipart/alternative, only the last non-empty body and any files are kept."""
    inner = part.get_payload() if part.get_content_maintype() == "multipart" else None
    if not isinstance(inner, list):
        yield part
        return
    groups = [list(_leaves(each)) for each in inner if isinstance(each, Message)]
    if part.get_content_type() == "multipart/alternative":
        bodies = [group for group in groups if any(_is_body(each) and _bytes(each).strip() for each in group)]
        groups = [group for group in groups if group in bodies[-1:] or not any(map(_is_body, group))]
    for group in groups:
        yield from group


def _is_body(part: Message) -> bool:
    is_text = part.get_content_type() in BODIES or part.get_content_maintype() == "multipart"
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _bytes(part: Message) -> bytes:
    if isinstance(inner := part.get_payload(), list):
        return b"".join(each.as_bytes() for each in inner if isinstance(each, Message))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: Message) -> str:
    charset = part.get_content_charset("")
    try:
        return _bytes(part).decode(SUPERSETS.get(charset, charset))
    except (LookupError, ValueError):  # It declares no character set, or the wrong one.
        return decode_text(_bytes(part))
