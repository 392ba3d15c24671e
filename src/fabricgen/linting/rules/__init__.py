"""The rules, one module per family. `../examples/` holds each rule's examples."""
