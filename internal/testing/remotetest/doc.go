// Package remotetest starts servers of PoCL-Remote for tests on Linux, each test in a network
// namespace of its own.
//
// CLOVE_TEST_POCLD is the path of pocld, and OCL_ICD_VENDORS must lead to a PoCL that has
// the remote driver. Without the first, a test is skipped.
package remotetest
