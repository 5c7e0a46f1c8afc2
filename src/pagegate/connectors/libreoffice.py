"""LibreOffice, which converts older Office files and OpenDocument to the formats that the backends read."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pagegate.processors.formats import media
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.reasons import ReasonCode

PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
FILTERS = {
    media.DOC: "MS Word 97", media.RTF: "Rich Text Format", media.ODT: "writer8",
    media.XLS: "MS Excel 97", media.XLSB: "Calc MS Excel 2007 Binary", media.XLSX: "Calc MS Excel 2007 XML",
    media.ODS: "calc8", media.PPT: "MS PowerPoint 97", media.ODP: "impress8",
}  # fmt: skip
"""Named, because LibreOffice would otherwise read a damaged file as plain text and report success."""
OPTIONS = {
    ("Common/Security/Scripting", "DisableMacrosExecution"): "true",
    ("Common/Security/Scripting", "MacroSecurityLevel"): "3",
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks"): "true",
    ("Common/Security/Scripting", "DisableActiveContent"): "true",
    ("Calc/Formula/Load", "OOXMLRecalcMode"): "0",
    ("Calc/Content/Update", "Link"): "1",
    ("Writer/Content/Update", "Link"): "2",
}
"""No macro runs, an XLSX file's formulas are computed, and no linked picture, section or sheet is loaded."""
PROFILE = (
    '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
    + "".join(
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for (path, name), value in OPTIONS.items()
    )
    + "</oor:items>"
)


@dataclass
class LibreOffice:
    program: str
    seconds: float
    memory_mb: int

    @classmethod
    def find(cls, seconds: float, memory_mb: int) -> "LibreOffice | None":
        program = next(filter(None, map(shutil.which, PROGRAMS)), None)
        return cls(program, seconds, memory_mb) if program else None

    def convert(self, data: bytes, media_type: str) -> bytes:
        """Converts a file in a new process with a new profile, so that no file can affect the next."""
        source, target = (
            media.SUFFIXES[each].split()[0] for each in (media_type, media.CONVERTED.get(media_type, media_type))
        )
        with tempfile.TemporaryDirectory(prefix="pagegate-") as name:
            folder = Path(name)
            (folder / "profile/user").mkdir(parents=True)
            (folder / "profile/user/registrymodifications.xcu").write_text(PROFILE)
            (folder / f"file.{source}").write_bytes(data)
            self._run(
                folder, f"--infilter={FILTERS[media_type]}", "--convert-to", target, "--outdir", "out", f"file.{source}"
            )
            if not (result := folder / "out" / f"file.{target}").exists():
                message = (
                    "LibreOffice cannot open the file. It is damaged or needs a password, "
                    "or the part of LibreOffice for its type is not installed."
                )
                raise RefusedError(ReasonCode.DAMAGED_FILE, message)
            return result.read_bytes()

    def _run(self, folder: Path, *arguments: str) -> None:
        command = [self.program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
        # The worker's own environment holds its credentials.
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "LANG": "C.UTF-8",
        }
        with subprocess.Popen(
            [*command, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=self._limit,
        ) as process:
            try:
                process.wait(self.seconds)
            except subprocess.TimeoutExpired as error:
                message = f"LibreOffice took more than {self.seconds:g} seconds to convert the file."
                raise RefusedError(ReasonCode.PAGE_TIMEOUT, message) from error
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _limit(self) -> None:
        """Sets CPU and memory limits on the LibreOffice process. They hold even if the sandbox is killed first."""
        resource.setrlimit(resource.RLIMIT_CPU, (round(self.seconds) + 1,) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (self.memory_mb << 20,) * 2)
