"""Marks that carry meaning and are not letters: check boxes, ticks, dots, black bars and hazard signs.

The extract stage finds them among a page's paths, pictures and glyphs, and the ocr stage among a scan's blots. Both
name them by their pixels (`symbols`), judge them by the words around them (`placement`, `bars`), and make words of
them (`insertion`).
"""
