- id: rulec-check
  name: rulec check
  description: Find the mistakes in rule files, without running them.
  entry: rulec check
  language: python
  files: \.rules$
- id: rulec-fmt
  name: rulec fmt
  description: Format rule files.
  entry: rulec fmt
  language: python
  files: \.rules$
- id: rulec-test
  name: rulec test
  description: Run the test blocks of rule files.
  entry: rulec test
  language: python
  files: \.rules$
