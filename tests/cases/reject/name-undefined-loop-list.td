// The defs that a failed loop loses do not excuse the error in its own header.
foreach i = missing in { def missing # i; }
