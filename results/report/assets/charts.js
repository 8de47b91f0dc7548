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

// thresholdLines draws a dashed, named line for each threshold. One above the chart is named at the top.
function thresholdLines(thresholds) {
  return {
    id: "thresholds",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = colour("mark");
      ctx.font = "11px system-ui, sans-serif";
      ctx.textAlign = "right";
      let right = chartArea.right;
      for (const [name, size] of Object.entries(thresholds)) {
        const above = size > scales.y.max;
        const y = above ? chartArea.top : scales.y.getPixelForValue(size);
        if (!above) {
          ctx.setLineDash([5, 4]);
          ctx.beginPath();
          ctx.moveTo(chartArea.left, y);
          ctx.lineTo(chartArea.right, y);
          ctx.stroke();
        }
        // The labels stand side by side, since their lines may be close.
        const label = `${above ? "↑ " : ""}${name} ${bytes(size)}`;
        const width = ctx.measureText(label).width;
        ctx.fillStyle = colour("card");
        ctx.fillRect(right - width - 6, y - 14, width + 6, 13);
        ctx.fillStyle = colour("mark");
        ctx.fillText(label, right - 3, y - 4);
        right -= width + 12;
      }
      ctx.restore();
    },
  };
}

const charts = {
  times(data) {
    const datasets = [{ label: data.paired ? "AQE on" : "Time", data: data.main, backgroundColor: colour("accent") }];
    if (data.paired) datasets.push({ label: "AQE off", data: data.off, backgroundColor: colour("plain") });
    return {
      type: "bar",
      data: { labels: data.names, datasets },
      options: {
        maxBarThickness: 48,
        interaction: { mode: "index", intersect: false },
        onClick: (_, [bar]) => { if (bar) setTimeout(() => { location.hash = data.anchors[bar.index]; }); },
        scales: { x: { grid: { display: false }, ticks: { autoSkip: data.names?.length > 80, maxRotation: 70 } }, y: { ticks: { callback: time } } },
        plugins: {
          legend: { display: data.paired },
          tooltip: { callbacks: { label: item => `${item.dataset.label}: ${time(item.raw)}` } },
        },
      },
    };
  },

  sizes(data) {
    // Past 200 bars each shows the largest of several, so that a hot partition stays visible.
    const perBar = Math.ceil(data.sizes.length / 200);
    const labels = [], values = [];
    for (let first = 0; first < data.sizes.length; first += perBar) {
      labels.push(first);
      values.push(Math.max(...data.sizes.slice(first, first + perBar)));
    }
    const top = Math.max(data.top, 1, ...Object.values(data.thresholds).filter(size => size < 3 * data.top));
    const stepSize = 2 ** Math.max(Math.ceil(Math.log2(top / 4)), 0);
    return {
      type: "bar",
      data: { labels, datasets: [{ data: values, backgroundColor: colour(data.after ? "accent" : "plain"), categoryPercentage: 1, maxBarThickness: 60 }] },
      plugins: [thresholdLines(data.thresholds)],
      options: {
        layout: { padding: { top: 14 } },
        interaction: { mode: "index", intersect: false },
        scales: {
          x: { grid: { display: false }, ticks: { maxTicksLimit: 8, maxRotation: 0 } },
          y: { min: 0, max: Math.ceil(top / stepSize) * stepSize, ticks: { stepSize, callback: bytes } },
        },
        plugins: {
          legend: { display: false },
          tooltip: { callbacks: {
            title: ([item]) => perBar > 1 ? `Largest of ${perBar} from partition ${item.label}` : `Partition ${item.label}`,
            label: item => bytes(item.raw),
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
    const figure = section.querySelector("[name=figure]").value;
    const format = { wall: time, tasks: count, bytes }[figure];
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
          y: { beginAtZero: true, ticks: { callback: format } },
        },
        plugins: { tooltip: {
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
