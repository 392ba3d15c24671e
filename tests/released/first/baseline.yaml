# Findings that `fabricgen lint --baseline` holds back. Written by --write-baseline.
format: 1
findings:
- file: site.yaml
  rule: ecn-thresholds-differ
  devices: spx-spine-s01
  message: spx-spine-s01 marks from 300000 to 1500000 at 100%, but spx-spine-s00 swp1s0 marks
    from 150000 to 1500000 at 100%.
  marks: 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee 9e7b62996eee
    9e7b62996eee
