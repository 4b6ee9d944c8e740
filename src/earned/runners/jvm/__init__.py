"""What Maven and Gradle share: choosing test classes, and recording by module."""

SOURCE_SUFFIXES = (".java", ".kt", ".groovy", ".scala")
