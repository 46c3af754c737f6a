format: jb-book
root: index
parts:
  - caption: Five studies
    numbered: 1
    chapters:
      - file: studies/breast
        sections:
          - file: notebooks/wisconsin
            title: "Notebook: Wisconsin tumours"
      - file: studies/bladder
        sections:
          - file: notebooks/bladderbatch
            title: "Notebook: tissue samples"
          - file: notebooks/bladder-simulated
            title: "Notebook: simulated people"
      - file: studies/diabetes
        sections:
          - file: notebooks/nhanes
            title: "Notebook: US health survey"
      - file: studies/pathway
        sections:
          - file: notebooks/mimic-demo
            title: "Notebook: US hospital stays"
      - file: studies/colorectal
        sections:
          - file: notebooks/colon-trial
            title: "Notebook: colon cancer trial"
          - file: notebooks/tcga-coad
            title: "Notebook: cancer genome atlas"
      - file: claims
  - caption: Fifty cohorts
    numbered: 1
    chapters:
      - file: survey
  - caption: Lessons
    numbered: 1
    chapters:
      - file: lessons/when
        sections:
          - file: notebooks/lesson-when
            title: "Notebook: network against regression"
      - file: lessons/noise
        sections:
          - file: notebooks/lesson-noise
            title: "Notebook: seven tricks on noise"
  - caption: Methods
    numbered: 1
    chapters:
      - file: methods/backpropagation
        sections:
          - file: notebooks/lesson-trainers
            title: "Notebook: one step, and a race"
      - file: methods/validation
  - caption: Your own table
    numbered: 1
    chapters:
      - file: guide/your-table
      - file: guide/report
      - file: guide/files
      - file: guide/sylhet
      - file: guide/zh
  - caption: Reference
    numbered: 1
    chapters:
      - file: reference/glossary
      - file: reference/commands
      - file: reference/spec
      - file: reference/compare
      - file: reference/estimators
      - file: reference/data
      - file: reference/performance
      - file: reference/extending
      - file: reference/code
      - file: reference/bibliography
