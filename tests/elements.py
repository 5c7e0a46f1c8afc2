"""Looking things up in a parsed document."""


def holding(document, phrase):
    """The one element whose text has the phrase."""
    found = [element for element in document.elements if phrase in element.text]
    assert len(found) == 1, f"{phrase!r} is in {len(found)} of {[element.text for element in document.elements]}"
    return found[0]


def searchable(document):
    return [element.text for element in document.elements if element.searchable]


def of_type(document, kind):
    return [element.text for element in document.elements if element.type == kind]


def in_order(document, *phrases):
    text = "\n".join(searchable(document))
    places = [text.index(phrase) for phrase in phrases]
    return places == sorted(places)


def related(document, element, kind):
    """The texts of the elements to which this one has a relation of the kind."""
    texts = {each.element_id: each.text for each in document.elements}
    return [texts[relation.target] for relation in element.relations if relation.type == kind]
