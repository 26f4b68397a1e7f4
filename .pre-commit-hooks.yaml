- id: warpsight
  name: warpsight
  description: Checks the CUDA files that are being committed
  entry: warpsight check
  language: system
  files: (?i)\.(cuh?|py)$
  require_serial: true

- id: warpsight-new
  name: warpsight (new findings)
  description: Checks the whole project, and reports only what this commit adds
  entry: warpsight check --since HEAD
  args: [--fail-on, warning]
  language: system
  files: (?i)\.(cuh?|h|hh|hpp|hxx|cc|cpp|cxx|inl|inc|py)$|(^|/)\.warpsight\.toml$
  pass_filenames: false
