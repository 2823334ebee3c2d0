// Package remotetest starts servers of PoCL-Remote on loopback, for tests on Linux.
//
// CLOVE_TEST_POCLD is the path of pocld, and OCL_ICD_VENDORS must lead to a PoCL that has
// the remote driver. Without the first, a test is skipped.
package remotetest
