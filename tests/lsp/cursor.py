from lsprotocol import types

from rulec.tools.lsp.document import Document

DECLARATIONS = """\
param density = 35%
state air '.' black
// It piles up.
state sand 's' #e2c275
state heat[2..4] '234' red yellow
class loose = sand | heat[3]
neighbourhood near = (0, 1) (1, 0)
init dunes { fill sand }
pass gravity { rule fall { [sand] -> move (0, 1) } }
"""


def at_cursor(text):
    """The document, and the position that `‸` marks in it."""
    *above, before = text.partition("‸")[0].split("\n")
    column = len(before.encode("utf-16-le")) // 2
    return Document(text.replace("‸", "")), types.Position(len(above), column)
