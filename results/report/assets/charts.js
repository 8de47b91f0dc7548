// Each function of `charts` turns one kind of the report's data into a Chart.js configuration.
"use strict";

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.font.size = 11;
Chart.defaults.plugins.legend.labels.boxWidth = 12;

const colour = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
const stageColours = ["#4c8bf5", "#f0a03c", "#35b58b", "#e2685f", "#9b7be8", "#3fb6d3", "#d977b4", "#9fb53c", "#b0865c", "#7f8fa9"];
const threeDigits = value => value >= 1000 ? Math.round(value) : +value.toPrecision(3);
const count = value => value.toLocaleString("en");
const time = ms => ms >= 1000 ? threeDigits(ms / 1000) + " s" : threeDigits(ms) + " ms";

function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), 4);
  return threeDigits(size / 1024 ** power) + " " + ["B", "KiB", "MiB", "GiB", "TiB"][power];
}

const formatOf = figure => ({ tasks: count, bytes })[figure] ?? time;
const chosenFigure = section => section.querySelector("[name=figure]").value;

// byteAxis has a few ticks, at round sizes, and reaches top.
function byteAxis(top) {
  const stepSize = 2 ** Math.max(Math.ceil(Math.log2(top / 4)), 0);
  return { min: 0, max: Math.ceil(top / stepSize) * stepSize, ticks: { stepSize, autoSkip: false, callback: bytes } };
}

// thresholdLines draws a dashed line for each threshold, and names it in the right margin. One above the chart gets an arrow.
function thresholdLines(thresholds) {
  const lineHeight = 12;
  return {
    id: "thresholds",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = colour("mark");
      ctx.font = "10px system-ui, sans-serif";
      ctx.setLineDash([5, 4]);
      const rising = Object.entries(thresholds).sort(([, a], [, b]) => a - b);
      let floor = Infinity;
      rising.forEach(([name, size], i) => {
        const above = size > scales.y.max;
        const y = above ? chartArea.top : scales.y.getPixelForValue(size);
        if (!above) {
          ctx.beginPath();
          ctx.moveTo(chartArea.left, y);
          ctx.lineTo(chartArea.right, y);
          ctx.stroke();
        }
        // A label stays clear of the one below, and leaves room for those still to come.
        const baseline = Math.min(Math.max(y, (2 * (rising.length - i) - 1) * lineHeight), floor);
        ctx.fillText(name, chartArea.right + 5, baseline - 2);
        ctx.fillText(bytes(size) + (above ? " ↑" : ""), chartArea.right + 5, baseline + lineHeight - 3);
        floor = baseline - 2 * lineHeight;
      });
      ctx.restore();
    },
  };
}

const charts = {
  overview(data, section) {
    const figure = chosenFigure(section), format = formatOf(figure);
    const values = queries => queries.map(figures => figures?.[figure] ?? null);
    const datasets = [{ label: data.paired ? "AQE on" : "Measured", data: values(data.main), backgroundColor: colour("accent") }];
    if (data.paired) datasets.push({ label: "AQE off", data: values(data.off), backgroundColor: colour("plain") });
    return {
      type: "bar",
      data: { labels: data.names, datasets },
      options: {
        maxBarThickness: 48,
        interaction: { mode: "index", intersect: false },
        onClick: (_, [bar]) => { if (bar) setTimeout(() => { location.hash = data.anchors[bar.index]; }); },
        scales: {
          x: { grid: { display: false }, ticks: { autoSkip: data.names.length > 80, maxRotation: 70 } },
          y: figure === "bytes" ? byteAxis(Math.max(1, ...datasets.flatMap(set => set.data))) : { ticks: { callback: format } },
        },
        plugins: {
          legend: { display: data.paired },
          tooltip: { filter: item => item.raw !== null, callbacks: { label: item => `${item.dataset.label}: ${format(item.raw)}` } },
        },
      },
    };
  },

  sizes(data) {
    // Past 250 bars each shows the largest of several, so that a hot partition stays visible.
    const perBar = Math.ceil(data.sizes.length / 250);
    const labels = [], values = [];
    for (let first = 0; first < data.sizes.length; first += perBar) {
      labels.push(first);
      values.push(Math.max(...data.sizes.slice(first, first + perBar)) || null);
    }
    const largest = Math.max(1, ...values), thresholds = Object.values(data.thresholds);
    const hot = colour("bad"), usual = colour(data.after ? "accent" : "plain");
    const skewed = size => size > data.thresholds["skew threshold"];
    return {
      type: "bar",
      data: { labels, datasets: [{
        data: values, categoryPercentage: 1, barPercentage: values.length > 60 ? 1 : 0.9, maxBarThickness: 60, minBarLength: 1,
        backgroundColor: ({ raw }) => skewed(raw) ? hot : usual,
        inflateAmount: ({ raw }) => skewed(raw) && values.length > 60 ? 1 : "auto",
      }] },
      plugins: [thresholdLines(data.thresholds)],
      options: {
        layout: { padding: { top: 4, right: thresholds.length ? 84 : 0 } },
        interaction: { mode: "index", intersect: false },
        scales: {
          x: { grid: { display: false }, ticks: { maxTicksLimit: 5, maxRotation: 0 } },
          y: byteAxis(Math.max(largest, ...thresholds.filter(size => size < 3 * largest))),
        },
        plugins: {
          legend: { display: false },
          tooltip: { callbacks: {
            title: ([item]) => perBar > 1 ? `Largest of ${perBar} from partition ${item.label}` : `Partition ${item.label}`,
            label: item => bytes(item.raw ?? 0),
          } },
        },
      },
    };
  },

  timeline(data) {
    const lanes = Array.from({ length: data.lanes }, (_, lane) => `slot ${lane + 1}`);
    const datasets = data.stages.map((stage, i) => ({
      label: stage.name,
      data: stage.bars.map(([lane, start, end, tasks, rows, size]) => ({ x: [start, end], y: lanes[lane], tasks, rows, size })),
      backgroundColor: stageColours[i % stageColours.length],
      grouped: false, borderSkipped: false, minBarLength: 1, categoryPercentage: 1, barPercentage: 0.8,
      borderColor: colour("card"),
      borderWidth: ({ raw, chart }) => raw && (raw.x[1] - raw.x[0]) * 150 > chart.scales.x.max ? { right: 1 } : 0,
    }));
    return {
      type: "bar",
      data: { labels: lanes, datasets },
      options: {
        indexAxis: "y",
        scales: { x: { min: 0, ticks: { callback: time } }, y: { grid: { display: false } } },
        plugins: {
          legend: { position: "bottom", display: datasets.length <= 30 },
          tooltip: { callbacks: {
            title: ([item]) => item.dataset.label,
            label: ({ raw }) => `${raw.tasks > 1 ? raw.tasks + " tasks, " : ""}${time(raw.x[1] - raw.x[0])}, read ${count(raw.rows)} rows, ${bytes(raw.size)}`,
          } },
        },
      },
    };
  },

  history(data, section) {
    const series = data.series[section.querySelector("[name=case]").selectedIndex];
    const figure = chosenFigure(section), format = formatOf(figure);
    const values = series[figure].map(value => value < 0 ? null : value);
    return {
      type: "line",
      data: {
        labels: data.revisions,
        datasets: [
          {
            label: "Step change", data: values.map((value, run) => series.steps[run] ? value : null),
            showLine: false, pointStyle: "rectRot", pointRadius: 6, backgroundColor: colour("mark"), borderColor: colour("card"),
          },
          {
            label: "Each run", data: values, spanGaps: true, pointRadius: values.length > 100 ? 0 : 2,
            borderWidth: 1.5, borderColor: colour("accent"), backgroundColor: colour("accent"),
          },
        ],
      },
      options: {
        interaction: { mode: "index", intersect: false },
        scales: {
          x: { grid: { display: false }, ticks: { maxTicksLimit: 10, maxRotation: 0, sampleSize: 10 } },
          y: figure === "bytes" ? byteAxis(Math.max(1, ...values)) : { beginAtZero: true, ticks: { callback: format } },
        },
        plugins: { legend: { labels: { usePointStyle: true } }, tooltip: {
          filter: item => item.datasetIndex === 1,
          callbacks: {
            title: ([item]) => item ? `${item.label} ${data.subjects[item.dataIndex]}` : "",
            label: item => format(item.raw),
            afterLabel: item => series.steps[item.dataIndex],
          },
        } },
      },
    };
  },
};
