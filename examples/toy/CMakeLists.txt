set(LLVM_TARGET_DEFINITIONS Toy.td)

tablegen(LLVM ToyRecords.txt -print-records)
