// Sorts the tables, and puts a timeline that can be zoomed in place of the picture of one. Text from the trace
// reaches the page only through textContent and the canvas.
"use strict";

function makeSortable(table) {
    const body = table.tBodies[0];
    let shown = Number(table.dataset.rows);
    const showRows = () => [...body.rows].forEach((row, index) => { row.hidden = index >= shown; });
    if (body.rows.length > shown) {
        const more = document.createElement("button");
        more.className = "more";
        more.textContent = `Show all ${body.rows.length} rows`;
        more.onclick = () => { shown = Infinity; showRows(); more.remove(); };
        table.after(more);
        showRows();
    }
    for (const button of table.tHead.querySelectorAll("button")) {
        const heading = button.parentElement;
        const isText = heading.classList.contains("text");
        button.onclick = () => {
            const before = heading.getAttribute("aria-sort");
            const ascending = before ? before === "descending" : isText;
            for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
            heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
            const cellOf = row => row.cells[heading.cellIndex];
            const valueOf = row => Number(cellOf(row).dataset.value ?? -Number.MAX_VALUE);
            const compare = isText ? (a, b) => cellOf(a).textContent.localeCompare(cellOf(b).textContent)
                                   : (a, b) => valueOf(a) - valueOf(b);
            body.append(...[...body.rows].sort((a, b) => ascending ? compare(a, b) : compare(b, a)));
            showRows();
        };
    }
}

function formatTime(time, resolution) {
    const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => time >= size) ?? [1, "ns"];
    const digits = Math.min(Math.max(Math.ceil(Math.log10(unit / resolution) - 1e-9), 0), Math.log10(unit));
    return `${(time / unit).toFixed(digits)} ${name}`;
}

class Timeline {
    static LEFT = 170;
    static ROW = 18;
    static RULER = 22;

    constructor(figure, data) {
        this.data = data;
        this.height = Timeline.RULER;
        let group = null;
        for (const lane of data.lanes) {
            lane.hasHeading = lane.group !== group;
            group = lane.group;
            lane.top = this.height + (lane.hasHeading ? Timeline.ROW + 4 : 0);
            this.height = lane.top + lane.rows * Timeline.ROW + 3;
            const numbers = lane.boxes;
            lane.boxes = [];
            for (let i = 0, start = 0; i < numbers.length; i += 5) {
                start += numbers[i];
                const [length, row, name, count] = numbers.slice(i + 1, i + 5);
                lane.boxes.push({start, end: start + length, row, name, count});
            }
        }
        this.canvas = document.createElement("canvas");
        this.canvas.style.height = `${this.height}px`;
        this.tip = Object.assign(document.createElement("div"), {className: "tip", hidden: true});
        const help = Object.assign(document.createElement("p"), {className: "note"});
        help.textContent = "Ctrl and the wheel, or a double click, zoom. Drag to pan. " +
            (data.omitted > 0 ? `Tracks not shown: ${data.omitted}. ` : "");
        for (const [text, act] of [["Zoom in", () => this.zoom(2)], ["Zoom out", () => this.zoom(0.5)],
                                   ["Show all", () => this.show(...data.range)]])
            help.append(Object.assign(document.createElement("button"),
                                      {className: "more", textContent: text, onclick: act}), "\u2003");
        figure.replaceChildren(this.canvas, this.tip, help);
        this.listen();
        this.show(Number(figure.dataset.from), Number(figure.dataset.to));
    }

    get width() { return this.canvas.clientWidth - Timeline.LEFT; }
    timeAt(x) { return this.from + (x - Timeline.LEFT) / this.width * (this.to - this.from); }
    xOf(time) { return Timeline.LEFT + (time - this.from) / (this.to - this.from) * this.width; }

    show(from, to) {
        const [least, most] = this.data.range;
        const length = Math.min(Math.max(to - from, 100), most - least);
        this.from = Math.min(Math.max(from, least), most - length);
        this.to = this.from + length;
        this.draw();
    }

    mark(from, to) {
        this.marked = [from, to];
        const margin = Math.max((to - from) / 2, (this.data.range[1] - this.data.range[0]) / 1e6);
        this.show(from - margin, to + margin);
    }

    zoom(factor, time = (this.from + this.to) / 2) {
        this.show(time - (time - this.from) / factor, time + (this.to - time) / factor);
    }

    listen() {
        const canvas = this.canvas;
        canvas.addEventListener("wheel", event => {
            if (!event.ctrlKey) return;
            event.preventDefault();
            this.zoom(event.deltaY < 0 ? 1.4 : 1 / 1.4, this.timeAt(event.offsetX));
        }, {passive: false});
        canvas.ondblclick = event => this.zoom(event.shiftKey ? 0.25 : 4, this.timeAt(event.offsetX));
        canvas.onpointerdown = event => {
            canvas.setPointerCapture(event.pointerId);
            this.grabbed = this.timeAt(event.offsetX);
        };
        canvas.onpointerleave = () => { this.tip.hidden = true; };
        canvas.onpointermove = event => {
            if (!canvas.hasPointerCapture(event.pointerId)) return this.describe(event.offsetX, event.offsetY);
            const shift = this.grabbed - this.timeAt(event.offsetX);
            this.show(this.from + shift, this.to + shift);
        };
        window.addEventListener("resize", () => this.draw());
    }

    describe(x, y) {
        const lane = this.data.lanes.find(each => y >= each.top && y < each.top + each.rows * Timeline.ROW);
        const row = lane && Math.floor((y - lane.top) / Timeline.ROW);
        const box = x >= Timeline.LEFT && lane?.boxes.findLast(
            each => each.row === row && each.start <= this.timeAt(x + 1) && each.end >= this.timeAt(x - 1));
        this.tip.hidden = !box;
        if (!box) return;
        const length = formatTime(box.end - box.start, Math.max(box.end - box.start, 1) / 100);
        const name = this.data.names[box.name][0];
        this.tip.textContent = box.count > 1 ? `${box.count} events in ${length}. The longest:\n${name}`
                                             : `${name}\n${length}`;
        this.tip.style.left = `${Math.max(Math.min(x + 12, this.canvas.clientWidth - 420), 0)}px`;
        this.tip.style.top = `${y + 16}px`;
    }

    draw() {
        const {LEFT, ROW, RULER} = Timeline;
        const right = this.canvas.clientWidth;
        this.canvas.width = right * devicePixelRatio;
        this.canvas.height = this.height * devicePixelRatio;
        const context = this.canvas.getContext("2d");
        context.scale(devicePixelRatio, devicePixelRatio);
        context.font = "12px Inter, system-ui, sans-serif";
        context.textBaseline = "middle";
        const fill = (color, ...box) => { context.fillStyle = color; context.fillRect(...box); };
        const label = (color, text, x, y, room) => {
            context.save();
            context.beginPath();
            context.rect(x, y, room, ROW);
            context.clip();
            context.fillStyle = color;
            context.fillText(text, x, y + ROW / 2);
            context.restore();
        };

        const rough = Math.max((this.to - this.from) / this.width * 120, 1);
        const step = [1, 2, 5, 10].map(each => each * 10 ** Math.floor(Math.log10(rough))).find(each => each >= rough);
        for (let i = 0, first = Math.ceil(this.from / step); i < 40 && (first + i) * step < this.to; ++i) {
            const [x, text] = [this.xOf((first + i) * step), formatTime((first + i) * step, step)];
            fill("#eceff3", x, 4, 1, this.height);
            if (x + 4 + context.measureText(text).width < right) label("#5d6776", text, x + 4, 0, 120);
        }
        for (const lane of this.data.lanes) {
            if (lane.hasHeading) {
                fill("#ebedf1", 0, lane.top - ROW - 3, right, ROW);
                label("#1d232c", lane.group, 4, lane.top - ROW - 3, right);
            }
            label("#5d6776", lane.title, 10, lane.top, LEFT - 14);
            for (const box of lane.boxes) {
                if (box.end < this.from || box.start > this.to) continue;
                const x = Math.max(this.xOf(box.start), LEFT);
                const width = Math.min(this.xOf(box.end), right) - x;
                const [name, color] = this.data.names[box.name];
                const y = lane.top + box.row * ROW;
                const inset = box.count > 1 ? 3 : 0;
                fill(color, x, y + inset, width > 3 ? width - 1 : Math.max(width, 0.6), ROW - 1 - 2 * inset);
                if (width > 24) label("#10151c", box.count > 1 ? `${box.count} events` : name, x + 3, y, width - 6);
            }
        }
        for (const time of this.marked ?? []) {
            if (this.xOf(time) >= LEFT) fill("#c23326", this.xOf(time), RULER - 4, 1, this.height);
        }
    }
}

document.querySelectorAll("table").forEach(makeSortable);
const figure = document.getElementById("timeline");
if (figure) {
    const timeline = new Timeline(figure, JSON.parse(document.getElementById("detail").textContent));
    for (const link of document.querySelectorAll("a[data-from]"))
        link.onclick = () => timeline.mark(Number(link.dataset.from), Number(link.dataset.to));
}
