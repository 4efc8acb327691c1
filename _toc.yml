format: jb-book
root: index
parts:
  - caption: The study
    numbered: 1
    chapters:
      - file: notebooks/formalisation
      - file: notebooks/preprocessing
      - file: notebooks/fine_tuning
      - file: notebooks/transfer
      - file: notebooks/gender_gaps
      - file: notebooks/kappa
  - caption: Checking the paper
    chapters:
      - file: notebooks/scorecard
      - file: notebooks/audit
  - caption: Context
    chapters:
      - file: book/related_work
      - file: notebooks/data_cards
      - file: book/limitations
      - file: notebooks/runs
      - file: book/bibliography
  - caption: Manual
    chapters:
      - file: book/manual/getting_started
      - file: book/manual/own_messages
      - file: book/manual/training
      - file: book/manual/records
      - file: notebooks/performance
      - file: book/manual/api
      - file: book/manual/development
