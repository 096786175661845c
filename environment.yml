# conda env create -f environment.yml && conda activate cca-embed && make book VENV=
name: cca-embed
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  # The compiled numerical stack comes from conda-forge.
  - gensim>=4.4
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.7.2
  - scipy>=1.13
  # pyproject.toml lists the rest.
  - pip:
      - --editable .[book,test]
