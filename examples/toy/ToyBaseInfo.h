// The C++ side of TSFlags, which ToyInst lays out in ToyFormats.td.

#ifndef TOY_BASE_INFO_H
#define TOY_BASE_INFO_H

namespace ToyII {

enum {
  FormShift = 0,
  FormMask  = 7 << FormShift,
  FormReg   = 0 << FormShift,
  FormImm   = 1 << FormShift,
  FormMem   = 2 << FormShift,
  FormShort = 3 << FormShift,

  DomainShift  = 3,
  DomainMask   = 3 << DomainShift,
  DomainScalar = 0 << DomainShift,
  DomainMemory = 1 << DomainShift,
  DomainVector = 2 << DomainShift,

  SetsCarry    = 1 << 5,
  IsPrivileged = 1 << 6,
};

} // namespace ToyII

#endif
