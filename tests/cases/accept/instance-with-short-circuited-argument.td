// A variable behind !and(0, ...) does not keep an instance waiting, and the argument is kept as written.
class V<int n> { int v = n; }
def A { int open = 1; V direct = V<!and(0, open)>; list<V> mapped = !foreach(x, [!or(-1, open), 0], V<x>); }
