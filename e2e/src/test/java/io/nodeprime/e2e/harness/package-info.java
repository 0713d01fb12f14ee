/** Real Kubernetes components on loopback, and the means to drive them and the built program. */
package io.nodeprime.e2e.harness;
