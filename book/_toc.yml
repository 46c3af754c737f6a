format: jb-book
root: index
parts:
  - caption: Five studies
    chapters:
      - file: studies/breast
        sections:
          - file: notebooks/wisconsin
      - file: studies/bladder
        sections:
          - file: notebooks/bladderbatch
          - file: notebooks/bladder-simulated
      - file: studies/diabetes
        sections:
          - file: notebooks/nhanes
      - file: studies/pathway
        sections:
          - file: notebooks/mimic-demo
      - file: studies/colorectal
        sections:
          - file: notebooks/colon-trial
          - file: notebooks/tcga-coad
      - file: claims
  - caption: Lessons
    chapters:
      - file: lessons/when
        sections:
          - file: notebooks/lesson-when
      - file: lessons/noise
        sections:
          - file: notebooks/lesson-noise
  - caption: Methods
    chapters:
      - file: methods/backpropagation
        sections:
          - file: notebooks/lesson-trainers
      - file: methods/validation
  - caption: Your own table
    chapters:
      - file: guide/your-table
      - file: guide/report
      - file: guide/files
      - file: guide/sylhet
  - caption: Reference
    chapters:
      - file: reference/commands
      - file: reference/spec
      - file: reference/compare
      - file: reference/estimators
      - file: reference/data
      - file: reference/performance
      - file: reference/extending
      - file: reference/bibliography
