"""Git, trees and workspaces."""
