// Package profiles tests Clove on the test driver's profiles of Apple's, Intel's, AMD's and
// Microsoft's drivers. It has only tests.
package profiles
