FROM python:3.11-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN python -m venv /opt/pagegate && /opt/pagegate/bin/pip install --no-cache-dir "/source[msk]"

FROM python:3.11-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-osd \
    tesseract-ocr-bel tesseract-ocr-bul tesseract-ocr-chi-sim tesseract-ocr-ell tesseract-ocr-hye tesseract-ocr-jpn \
    tesseract-ocr-kat tesseract-ocr-kaz tesseract-ocr-kor tesseract-ocr-rus tesseract-ocr-srp tesseract-ocr-ukr \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home --home-dir /tmp pagegate \
 && install -d -o pagegate -g pagegate /models
# LibreOffice converts older Office files, RTF and OpenDocument. --build-arg OFFICE=none leaves it out.
ARG OFFICE=libreoffice
RUN if [ "$OFFICE" != none ]; then apt-get update \
 && apt-get install -y --no-install-recommends libreoffice-writer libreoffice-calc libreoffice-impress \
 && rm -rf /var/lib/apt/lists/*; fi
COPY --from=build /opt/pagegate /opt/pagegate
ENV PATH=/opt/pagegate/bin:$PATH HOME=/tmp PAGEGATE_MODELS=/models
USER 10001

# With --build-arg MODELS=pull the image holds the OCR models, and needs no volume for them.
ARG MODELS=none
RUN if [ "$MODELS" = pull ]; then pagegate models pull; fi

ENTRYPOINT ["pagegate"]
CMD ["--help"]
