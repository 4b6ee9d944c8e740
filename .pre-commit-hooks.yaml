- id: earned
  name: earned
  description: Check what is staged for silenced tests and for drift from the written conventions.
  entry: earned hook git
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
