// A template argument is not visible in its own default, so the name means the def.
class Node;
def store : Node;
class Wrap<Node store = store> { Node Inner = store; }
def A : Wrap;
