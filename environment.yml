name: wavelib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  # NumPy 2.5 draws other binomial counts from a seed than those in the stored outputs.
  - numpy<2.5
  - scipy
  - pywavelets
  - cvxpy
  - matplotlib
  - jupyter-book>=1.0.4,<2
  - nbval
  - make
  - pip
  # pyproject.toml is the full list of dependencies; this adds whatever is not above.
  - pip:
      - --editable .[book,test,lint,lab]
      - numpy<2.5 # or SciPy's type stubs would upgrade it
