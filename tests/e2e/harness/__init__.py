"""A throwaway Kubernetes cluster on loopback, and ways to run Stowage against it."""
