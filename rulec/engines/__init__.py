"""The engines that step a world, behind one protocol."""
