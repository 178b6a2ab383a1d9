package lab

// CcusageVersion is the release of the peer that totals and speed are held against.
const CcusageVersion = "20.0.24"
