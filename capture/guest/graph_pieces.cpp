#include "capture/guest/graph_pieces.h"

#include <algorithm>
#include <utility>

namespace lanescope::guest {
namespace {

constexpr const char* kCannotCut = "the runtime would not run its graph node by node";

}  // namespace

void GraphPieces::cut(Handle graph, std::span<const Handle> nodes, bool hasMemoryNodes) {
    clear();
    m_obstacle = "its graph allocates or frees memory, and so cannot be run node by node";
    if (hasMemoryNodes) return;
    Places places;
    for (std::size_t i = 0; i < nodes.size(); ++i) places[nodes[i]] = i;
    m_pieces.resize(nodes.size());
    m_pieces.push_back({m_functions.create()});
    m_obstacle = kCannotCut;
    if (!m_pieces.back().graph) return;
    m_functions.addEmptyNode(m_pieces.back().graph);
    for (std::size_t i = 0; m_functions.addCopyOf && i < nodes.size(); ++i) {
        m_pieces[i].graph = m_functions.create();
        m_pieces[i].node = m_functions.addCopyOf(nodes[i], m_pieces[i].graph);
        if (!m_pieces[i].node) return;
    }
    if (m_functions.addCopyOf || cutWhole(graph, places)) m_obstacle = nullptr;
}

bool GraphPieces::cutWhole(Handle graph, const Places& places) {
    std::vector<Copy> all;
    for (const Handle node : m_functions.nodesOf(graph)) {
        all.push_back({node, node});
        if (const Handle child = m_functions.childOf(node); child && !cutWhole(child, places)) return false;
    }
    return all.empty() || cutOut(graph, all, all, places);
}

/// Clones the graph with only `kept`, which is part of `all`, and halves that again. So a graph of n nodes
/// costs n log n copies of a node, not n².
bool GraphPieces::cutOut(Handle graph, std::span<const Copy> all, std::span<const Copy> kept,
                         const Places& places) {
    if (kept.size() == 1 && !places.contains(kept[0].original)) return true;
    const Handle clone = m_functions.clone(graph);
    if (!clone) return false;
    std::vector<Copy> copies;
    std::vector<Handle> others;
    for (const Copy& copy : all) {
        const Handle node = m_functions.findInClone(copy.node, clone);
        &copy >= kept.data() && &copy < kept.data() + kept.size() ? copies.push_back({copy.original, node})
                                                                  : others.push_back(node);
    }
    bool isCut = std::ranges::all_of(copies, &Copy::node) && std::ranges::all_of(others, [&](Handle node) {
                     return node && m_functions.destroyNode(node);
                 });
    if (isCut && copies.size() == 1) {
        m_pieces[places.at(copies[0].original)] = {clone, copies[0].node};
        return true;
    }
    const std::span<const Copy> rest(copies);
    isCut = isCut && cutOut(clone, rest, rest.first(rest.size() / 2), places) &&
            cutOut(clone, rest, rest.subspan(rest.size() / 2), places);
    m_functions.destroy(clone);
    return isCut;
}

void GraphPieces::change(std::size_t place, const std::function<bool(Handle node)>& apply) {
    if (m_obstacle) return;
    Piece& piece = m_pieces[place];
    if (piece.executable) m_functions.destroyExecutable(std::exchange(piece.executable, nullptr));
    if (!apply(piece.node)) giveUp();
}

void GraphPieces::giveUp() {
    if (!m_obstacle)
        m_obstacle = "its graph was changed, after it was instantiated, in a way that dumps cannot follow";
}

void GraphPieces::clear() {
    giveUp();
    for (const Piece& piece : std::exchange(m_pieces, {})) {
        if (piece.executable) m_functions.destroyExecutable(piece.executable);
        if (piece.graph) m_functions.destroy(piece.graph);
    }
}

bool GraphPieces::prepare() {
    for (Piece& piece : m_pieces) {
        if (m_obstacle || !piece.graph || piece.executable) continue;
        piece.executable = m_functions.instantiate(piece.graph);
        if (!piece.executable) m_obstacle = kCannotCut;
    }
    return m_obstacle == nullptr;
}

}  // namespace lanescope::guest
