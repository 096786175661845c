format: jb-book
root: book/introduction
parts:
  - caption: Foundations
    numbered: 1
    chapters:
      - file: notebooks/01_quick_start
      - file: notebooks/02_words_as_data
      - file: notebooks/03_cca
      - file: notebooks/04_randomized_svd
  - caption: Models
    numbered: 1
    chapters:
      - file: notebooks/05_lexical_framework
      - file: notebooks/06_sparse_covariances
      - file: notebooks/07_principal_word_embeddings
      - file: notebooks/08_competitors
  - caption: Experiments
    numbered: 1
    chapters:
      - file: notebooks/09_scraping
      - file: notebooks/10_tuning
      - file: notebooks/11_evaluation
      - file: notebooks/12_downstream
      - file: notebooks/13_default_model
  - caption: Open questions
    numbered: 1
    chapters:
      - file: notebooks/14_exact_cca
      - file: notebooks/15_sparse_cca
      - file: notebooks/16_deep_cca
      - file: notebooks/17_polysemy
  - caption: Speed
    numbered: 1
    chapters:
      - file: notebooks/18_performance
  - caption: Questions about a corpus
    numbered: 1
    chapters:
      - file: notebooks/19_stability
      - file: notebooks/20_change
      - file: notebooks/21_alignment
      - file: notebooks/22_senses
  - caption: Manual
    chapters:
      - file: book/manual/first-study
      - file: book/manual/corpora
      - file: book/manual/preprocessing
      - file: book/manual/training
      - file: book/manual/vectors
      - file: book/manual/comparing
      - file: book/manual/senses
      - file: book/manual/explorer
      - file: book/manual/evaluation
      - file: book/manual/scraping
      - file: book/manual/rerunning
      - file: book/manual/commands
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/notation
      - file: book/proofs
      - file: book/api
        sections:
          - file: book/api/smoothed-cca
          - file: book/api/oscca
          - file: book/api/tscca
          - file: book/api/cbow
          - file: book/api/skipgram
          - file: book/api/exact-cca
          - file: book/api/sparse-cca
          - file: book/api/deep-cca
          - file: book/api/pca
          - file: book/api/pwe
          - file: book/api/hpca
          - file: book/api/random-indexing
          - file: book/api/ppmi-svd
          - file: book/api/glove
      - file: book/compatibility
      - file: book/contributing
      - file: book/bibliography
