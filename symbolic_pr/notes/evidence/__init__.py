"""What speaks for a slip or against it. Rules gather this evidence, and the policy puts a cost on it."""
