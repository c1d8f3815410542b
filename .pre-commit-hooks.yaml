- id: tdlsp-check
  name: tdlsp check
  description: Report what TableGen's generators would refuse in the .td files of a commit. It needs tdlsp on the PATH.
  entry: tdlsp check --no-hints
  language: system
  files: \.td$
  # One run evaluates a root once for all of its files.
  require_serial: true
