#pragma once

// A kernel inside a graph cannot be dumped while the graph runs as one. So each node is cloned into a graph
// of its own, and a launch that holds a chosen kernel runs those one after the other.

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "capture/guest/handle.h"

namespace lanescope::guest {

/// What HIP and CUDA both offer. Those that return a handle return null if they fail.
struct GraphFunctions {
    std::vector<Handle> (*nodesOf)(Handle graph);
    /// Null unless the node is a child graph.
    Handle (*childOf)(Handle node);
    Handle (*clone)(Handle graph);
    Handle (*findInClone)(Handle node, Handle clone);
    Handle (*create)();
    void (*addEmptyNode)(Handle graph);
    Handle (*instantiate)(Handle graph);
    bool (*destroyNode)(Handle node);
    void (*destroy)(Handle graph);
    void (*destroyExecutable)(Handle executable);
    /// If not null, it serves in place of cloning.
    Handle (*addCopyOf)(Handle node, Handle graph) = nullptr;
};

/// Call those of its functions that reach the runtime as the recorder's own. Its destructor does not, since
/// the runtime may have freed the graphs with their context.
class GraphPieces {
public:
    explicit GraphPieces(const GraphFunctions& functions) : m_functions(functions) {}

    /// Gives a piece to each of `nodes`, which may lie in child graphs, at its place among them. A null one
    /// gets none.
    void cut(Handle graph, std::span<const Handle> nodes, bool hasMemoryNodes);
    /// Lets `apply` change a piece's node as the program has changed the real one.
    void change(std::size_t place, const std::function<bool(Handle node)>& apply);
    /// For a change that cannot be passed on. It does not reach the runtime.
    void giveUp();
    void clear();

    /// Makes all pieces ready to launch. If that fails, obstacle() can follow "because".
    bool prepare();
    const char* obstacle() const { return m_obstacle; }
    Handle executable(std::size_t place) const { return m_pieces[place].executable; }
    /// To launch in place of the whole.
    Handle emptyExecutable() const { return m_pieces.back().executable; }

private:
    struct Piece {
        Handle graph = nullptr;
        Handle node = nullptr;
        Handle executable = nullptr;
    };
    /// A node of the program's, and its copy in the graph at hand.
    struct Copy {
        Handle original;
        Handle node;
    };
    using Places = std::unordered_map<Handle, std::size_t>;

    bool cutWhole(Handle graph, const Places& places);
    bool cutOut(Handle graph, std::span<const Copy> all, std::span<const Copy> kept, const Places& places);

    const GraphFunctions& m_functions;
    std::vector<Piece> m_pieces;
    /// Null while the pieces stand for the graph.
    const char* m_obstacle = "it was put into its graph after that was instantiated";
};

}  // namespace lanescope::guest
