version: v2
modules:
  - path: .
    excludes:
      - gpugraph/internal
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
